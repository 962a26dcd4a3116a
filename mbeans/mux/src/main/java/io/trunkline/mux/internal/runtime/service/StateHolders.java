package io.trunkline.mux.internal.runtime.service;

import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import org.jgroups.Receiver;
import org.jgroups.blocks.MessageDispatcher;
import org.jgroups.blocks.RpcDispatcher;
import org.jspecify.annotations.Nullable;

/** Finds the object that a service's state callbacks reach, and tells whether it has any. */
public final class StateHolders {
    private StateHolders() {}

    /** JGroups has no getter for a dispatcher's receiver. Where its field is closed to us, the server object is the best guess. */
    public static @Nullable Object of(MessageDispatcher dispatcher) {
        try {
            Field receiver = MessageDispatcher.class.getDeclaredField("receiver");
            receiver.setAccessible(true);
            return receiver.get(dispatcher);
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            return dispatcher instanceof RpcDispatcher calls ? calls.getServerObject() : null;
        }
    }

    /** Whether it has a {@code getState} and a {@code setState} of its own. */
    public static boolean hasState(@Nullable Object holder) {
        return holder instanceof Receiver
                && ApplicationCallbacks.declarerOf(holder.getClass(), "getState", OutputStream.class) != Receiver.class
                && ApplicationCallbacks.declarerOf(holder.getClass(), "setState", InputStream.class) != Receiver.class;
    }
}
