package io.trunkline.mux;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says which {@link MuxChannel} an {@code @Inject} point receives, and makes the MBean depend on the factory. The
 * channel arrives unconnected: set its receiver in {@code create()} and connect it in {@code start()}. All MBeans that are
 * deployed together are created before any starts, so one flush serves them all.
 *
 * <h2>Injection</h2>
 *
 * <p>{@code jakarta.inject.Inject} works on fields, setters and one constructor, of any visibility, also inherited. Each
 * point needs one qualifier: this one, {@code @StoreName} for a queue or channel of the broker, or {@code @Named} with an
 * ObjectName. {@code @Named} gives that MBean's object if it fits the type, or else a JMX proxy or the {@code ObjectName}.
 * The deployment waits while the named MBean is absent, and fails if a point cannot be filled.
 *
 * <p>To choose the stack or id at run time, open the MuxChannel yourself:
 *
 * <pre>
 * &#64;Inject &#64;Named("jgroups.mux:name=Multiplexer") JChannelFactoryMBean factory;
 *
 * public void create() {
 *     channel = factory.createMultiplexerChannel(stack, id).registerForState();
 * }</pre>
 *
 * <h2>Lifecycle</h2>
 *
 * <p>The node constructs the object, injects it, sets its attributes and registers it. JMX shows its MBean or MXBean
 * interface, or the object itself if it is a {@code DynamicMBean}. The node then calls the public methods {@code create()}
 * and {@code start()}, each after the same method of the dependencies. {@code stop()} and {@code destroy()} run in the
 * reverse order. These methods and all JMX calls have the archive's loader as context class loader.
 *
 * <p>If {@code start()} throws, only {@code destroy()} follows. If {@code create()} throws, nothing follows. After a
 * restart, {@code create()} may run again on the same object, with new MuxChannels injected. An MBean whose constructor
 * takes a MuxChannel or another MBean is constructed again.
 *
 * <p>At undeployment, the node closes the application's MuxChannels, removes its membership listeners, unregisters MBeans
 * of its classes, and interrupts and logs threads that still run its code. The application must close its executors,
 * timers, sockets and JDBC drivers, or its classes stay in memory.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
public @interface Multiplexed {
    /** The stack to share. */
    String stack() default "tcp";

    /** The service id, which is the same on every node that runs the service. */
    String id();

    /** Whether the service has state, which is then pushed to it when it joins. */
    boolean state() default false;

    /** Whether all hosts get the multicasts in one order, once the voters have stored them. See {@link MuxChannel#registerForOrder}. */
    boolean ordered() default false;

    /** The ObjectName of the factory. */
    String factory() default "jgroups.mux:name=Multiplexer";
}
