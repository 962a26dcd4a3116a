package io.trunkline.kernel;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.Notification;
import javax.management.NotificationBroadcasterSupport;

/** Records its lifecycle, and fails or hangs in a step when told to. */
public class Probe extends NotificationBroadcasterSupport implements ProbeMBean {
    private static final List<String> EVENTS = new CopyOnWriteArrayList<>();
    private static volatile CompletableFuture<Void> released = new CompletableFuture<>();

    private volatile String label = "";
    private volatile String failIn = "";
    private volatile String hangIn = "";

    static void reset() {
        EVENTS.clear();
        released = new CompletableFuture<>();
    }

    /** Lets every hung step return. */
    static void release() {
        released.complete(null);
    }

    static void note(String event) {
        EVENTS.add(event);
    }

    static List<String> events() {
        return List.copyOf(EVENTS);
    }

    /** The events since the last call. */
    static List<String> drain() {
        List<String> events = events();
        EVENTS.clear();
        return events;
    }

    @Override
    public String getLabel() {
        return label;
    }

    public void setLabel(String label) {
        this.label = label;
    }

    @Override
    public String getFailIn() {
        return failIn;
    }

    @Override
    public void setFailIn(String step) {
        failIn = step;
    }

    public void setHangIn(String step) {
        hangIn = step;
    }

    @Override
    public void ping() {
        sendNotification(new Notification("ping", this, 1));
    }

    public void create() {
        step("create");
    }

    public void start() {
        step("start");
    }

    public void stop() {
        step("stop");
    }

    public void destroy() {
        step("destroy");
    }

    private void step(String step) {
        EVENTS.add(step + " " + label);
        if (step.equals(failIn)) {
            throw new IllegalStateException("told to fail", new IOException("deeper reason"));
        }
        if (step.equals(hangIn)) {
            // join() ignores interrupts, as a truly stuck call does.
            released.join();
        }
    }
}
