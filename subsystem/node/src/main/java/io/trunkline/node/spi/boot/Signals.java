package io.trunkline.node.spi.boot;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jboss.logging.Logger;

/** What ends a node from outside. */
public final class Signals {
    private Signals() {}

    /** Shuts down once a process has gone, so that a demo or a test that is killed leaves no node behind. */
    public static void exitAfter(long pid) {
        DaemonThreads.named("trunkline-owner", Signals.class)
                .newThread(() -> {
                    ProcessHandle.of(pid).ifPresent(process -> process.onExit().join());
                    System.exit(0);
                })
                .start();
    }

    /**
     * Makes a planned shutdown exit with status 0, where the JVM's own 143 reads as a crash to a supervisor. It goes by
     * reflection because javac's warning about {@code sun.misc.Signal} cannot be suppressed.
     */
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
