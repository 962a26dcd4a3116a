package io.trunkline.mux.internal.jmx;

import io.trunkline.mux.ServiceMXBean;
import io.trunkline.mux.internal.runtime.ServiceChannel;
import io.trunkline.mux.spi.ordered.OrderedLog;

/** A service's MBean. */
record ManagedService(ServiceChannel service) implements ServiceMXBean {
    @Override
    public String[] getServiceView() {
        return ManagedStack.names(service.getView());
    }

    @Override
    public boolean isConnected() {
        return service.isConnected();
    }

    @Override
    public boolean isReady() {
        return service.isReady();
    }

    @Override
    public boolean isStateWanted() {
        return service.wantsState();
    }

    @Override
    public boolean isOrdered() {
        return service.isOrdered();
    }

    @Override
    public long getAppliedIndex() {
        return service.logProgress().map(OrderedLog.Progress::appliedIndex).orElse(0L);
    }

    @Override
    public String getStopReason() {
        return service.stopReason();
    }

    @Override
    public long getUnorderedMessagesDropped() {
        return service.counters.unorderedDropped.sum();
    }

    @Override
    public long getMessagesSent() {
        return service.counters.messagesSent.sum();
    }

    @Override
    public long getBytesSent() {
        return service.counters.bytesSent.sum();
    }

    @Override
    public long getMessagesReceived() {
        return service.counters.messagesReceived.sum();
    }

    @Override
    public long getBytesReceived() {
        return service.counters.bytesReceived.sum();
    }

    @Override
    public long getBacklogMessages() {
        return service.backlogMessages();
    }

    @Override
    public long getBacklogBytes() {
        return service.counters.backlogBytes.sum()
                + service.logProgress().map(OrderedLog.Progress::backlogBytes).orElse(0L);
    }

    @Override
    public long getCreditBytes() {
        return service.creditBytes();
    }

    @Override
    public long getCallbackFailures() {
        return service.counters.callbackFailures.sum();
    }

    @Override
    public long getStatesReceived() {
        return service.counters.statesReceived.sum();
    }

    @Override
    public long getLastStateBytes() {
        return service.counters.lastStateBytes;
    }

    @Override
    public long getLastStateMillis() {
        return service.counters.lastStateMillis;
    }

    @Override
    public String getLastStateProvider() {
        return service.counters.lastStateProvider;
    }

    @Override
    public long getStatesProvided() {
        return service.counters.statesProvided.sum();
    }

    @Override
    public long getMessagesReplayed() {
        return service.counters.messagesReplayed.sum();
    }

    @Override
    public long getSpooledBytes() {
        return service.spooledBytes();
    }

    @Override
    public String[] getMissingHosts() {
        return service.missingHosts().toArray(String[]::new);
    }

    @Override
    public void forgetHost(String node) {
        service.forgetHost(node);
    }

    @Override
    public String getLastProblem() {
        return service.lastProblem();
    }

    @Override
    public void close() {
        service.close();
    }
}
