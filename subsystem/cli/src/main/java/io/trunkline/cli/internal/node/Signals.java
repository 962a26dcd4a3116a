package io.trunkline.cli.internal.node;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jboss.logging.Logger;

/** Makes a planned shutdown exit with status 0, where the JVM's own 143 reads as a crash to a supervisor. */
public final class Signals {
    private Signals() {}

    /** Goes by reflection because javac's warning about {@code sun.misc.Signal} cannot be suppressed. */
    public static void exitCleanlyOnTermination() {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle exit = MethodHandles.publicLookup()
                    .findStatic(System.class, "exit", MethodType.methodType(void.class, int.class));
            Object exitWithZero = MethodHandleProxies.asInterfaceInstance(
                    handler, MethodHandles.dropArguments(MethodHandles.insertArguments(exit, 0, 0), 0, signal));
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance("TERM"), exitWithZero);
        } catch (ReflectiveOperationException e) {
            Logger.getLogger(Signals.class).debug("SIGTERM will stop the node with the JVM's own exit status", e);
        }
    }
}
