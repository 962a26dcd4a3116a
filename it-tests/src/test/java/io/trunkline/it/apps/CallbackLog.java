package io.trunkline.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.MuxReceiver;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.View;

/** Records its callbacks. Like a master that hands over its work, it takes a while to be suspended. */
public class CallbackLog extends ServiceApp implements CallbackLogMBean, MuxReceiver {
    private final List<String> callbacks = new CopyOnWriteArrayList<>();
    private final Map<String, Long> lastMillis = new ConcurrentHashMap<>();

    @Override
    protected void prepare() {
        channel.setReceiver(this);
    }

    @Override
    public void say(String text) throws Exception {
        channel.send(new BytesMessage(null, text.getBytes(UTF_8)));
    }

    @Override
    public String[] getCallbacks() {
        return callbacks.toArray(String[]::new);
    }

    @Override
    public long millisOf(String callback) {
        return lastMillis.get(callback);
    }

    @Override
    public void receive(Message message) {
        record(new String(message.getArray(), message.getOffset(), message.getLength(), UTF_8));
    }

    @Override
    public void viewAccepted(View view) {
        record("view of " + view.size());
    }

    @Override
    public void suspended(String reason) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
        record("suspended");
    }

    @Override
    public void resumed() {
        record("resumed");
    }

    private void record(String callback) {
        lastMillis.put(callback, System.currentTimeMillis());
        callbacks.add(callback);
    }
}
