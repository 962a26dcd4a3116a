package io.trunkline.mux.internal.jmx;

import io.trunkline.mux.ServiceMXBean;
import io.trunkline.mux.internal.runtime.ServiceChannel;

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
    public long getMessagesSent() {
        return service.figures().messagesSent.sum();
    }

    @Override
    public long getBytesSent() {
        return service.figures().bytesSent.sum();
    }

    @Override
    public long getMessagesReceived() {
        return service.figures().messagesReceived.sum();
    }

    @Override
    public long getBytesReceived() {
        return service.figures().bytesReceived.sum();
    }

    @Override
    public long getBacklogMessages() {
        return service.backlogMessages();
    }

    @Override
    public long getBacklogBytes() {
        return service.figures().backlogBytes.sum();
    }

    @Override
    public long getCreditBytes() {
        return service.creditBytes();
    }

    @Override
    public long getCallbackFailures() {
        return service.figures().callbackFailures.sum();
    }

    @Override
    public long getStatesReceived() {
        return service.figures().statesReceived.sum();
    }

    @Override
    public long getLastStateBytes() {
        return service.figures().lastStateBytes;
    }

    @Override
    public long getLastStateMillis() {
        return service.figures().lastStateMillis;
    }

    @Override
    public String getLastStateProvider() {
        return service.figures().lastStateProvider;
    }

    @Override
    public long getStatesProvided() {
        return service.figures().statesProvided.sum();
    }

    @Override
    public long getMessagesReplayed() {
        return service.figures().messagesReplayed.sum();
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
        return service.figures().lastProblem;
    }

    @Override
    public void close() {
        service.close();
    }
}
