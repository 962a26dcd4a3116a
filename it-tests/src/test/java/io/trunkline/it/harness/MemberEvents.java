package io.trunkline.it.harness;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.NotificationListener;
import javax.management.ObjectName;

/** The JMX notifications of one node's stack {@code tcp} from now on, each in the form {@code "B planned-shutdown"}. */
public final class MemberEvents {
    private final List<String> events = new CopyOnWriteArrayList<>();

    public MemberEvents(TestNode node) throws Exception {
        NotificationListener listener = (notification, handback) -> events.add(
                notification.getUserData() + " " + notification.getType().replace("trunkline.member.", ""));
        node.jmx().server().addNotificationListener(new ObjectName(TestNode.STACK), listener, null, null);
    }

    /** Waits until these have come in this order, with or without others between them. */
    public void await(String... expected) {
        eventually().untilAsserted(() -> assertThat(events).containsSubsequence(expected));
    }

    public List<String> all() {
        return List.copyOf(events);
    }
}
