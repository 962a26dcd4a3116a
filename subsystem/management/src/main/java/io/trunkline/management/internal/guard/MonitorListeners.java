package io.trunkline.management.internal.guard;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import javax.management.Notification;
import javax.management.NotificationListener;

/** Stand-ins for a read-only visitor's listeners, which pass notifications on without {@link TemporaryNames}. */
public final class MonitorListeners {
    /** The server removes a listener by its identity. It keeps a stand-in alive for as long as that is registered. */
    private final Map<NotificationListener, WeakReference<NotificationListener>> standIns = new WeakHashMap<>();

    synchronized Optional<NotificationListener> find(NotificationListener listener) {
        return Optional.ofNullable(standIns.get(listener)).map(WeakReference::get);
    }

    synchronized NotificationListener standInFor(NotificationListener listener) {
        NotificationListener standIn = find(listener).orElse((notification, handback) -> {
            Notification shown = TemporaryNames.hideInNotification(notification);
            if (shown != null) {
                listener.handleNotification(shown, handback);
            }
        });
        standIns.put(listener, new WeakReference<>(standIn));
        return standIn;
    }
}
