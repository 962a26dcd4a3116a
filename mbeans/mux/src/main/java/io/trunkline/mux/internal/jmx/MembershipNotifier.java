package io.trunkline.mux.internal.jmx;

import io.trunkline.base.spi.jmx.EmittingMBean;
import io.trunkline.mux.MembershipEvent;
import io.trunkline.mux.MembershipListener;
import io.trunkline.mux.StackMXBean;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.stack.StackHistory;
import java.util.Locale;
import java.util.function.Consumer;

/** The Stack MBean as registered: it also turns membership events into notifications that need none of our classes. */
final class MembershipNotifier extends EmittingMBean implements MembershipListener, Consumer<StackHistory.Notice> {
    MembershipNotifier(Multiplexer stack) {
        super(
                new ManagedStack(stack),
                StackMXBean.class,
                Runnable::run,
                "Something happened to a member or to a service's state; the user data is the node name or the service id",
                StackHistory.notificationTypes());
    }

    private static String words(String constant) {
        return constant.toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    @Override
    public void membershipChanged(MembershipEvent event) {
        String text = words(event.role().name()) + " member " + event.memberName() + " of stack '" + event.stack()
                + "': " + words(event.type().name());
        System.getLogger("io.trunkline.mux.membership").log(System.Logger.Level.INFO, () -> text);
        emit(StackHistory.notificationType(event.type()), text, event.memberName());
    }

    @Override
    public void accept(StackHistory.Notice notice) {
        emit(notice.type(), notice.text(), notice.subject());
    }
}
