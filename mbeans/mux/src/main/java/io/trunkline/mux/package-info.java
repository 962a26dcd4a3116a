/**
 * Lets many services share one JGroups channel. Start at {@link io.trunkline.mux.JChannelFactory}, which hands each
 * service a {@link io.trunkline.mux.MuxChannel}.
 *
 * <h2>Serialized objects</h2>
 *
 * <p>The objects in messages, in a call's arguments, results and exceptions, and in a {@code ReplicatedHashMap}'s state
 * are read with the application's class loader. That is the context class loader of the thread that created the
 * MuxChannel. It also defines the libraries in an archive, or the whole class path of a plain program.
 *
 * <p>A class that {@code jdk.serialFilter} rejects is always refused. Next, the pattern in {@code
 * jgroups.deserialization.filter} decides, and its limits replace the default ones. Otherwise, only these are admitted:
 *
 * <ul>
 *   <li>the classes of the application's loader, except in packages with well-known gadgets, such as Commons
 *       Collections' functors, BeanUtils and Groovy's runtime;
 *   <li>{@code java.lang}, {@code java.math}, {@code java.time}, {@code java.util} and {@code java.util.concurrent};
 *   <li>the JDK's enums, and the exceptions of the JDK and JGroups, except gadgets such as {@code
 *       BadAttributeValueExpException};
 *   <li>{@code URI}, {@code File}, {@code Pattern}, {@code ObjectName}, IP and socket addresses, and SQL dates and times.
 * </ul>
 *
 * <p>The sender reads its own bytes once, so {@code readObject} also runs there. If the filter refuses them, the send
 * throws {@code IllegalArgumentException}. Bytes, strings, numbers and {@code Streamable} objects skip this check, and
 * are faster. A call is answered with that exception if an argument or its outcome cannot be written or read. An
 * unreadable {@code ObjectMessage} is logged, counted and shown in {@code LastProblem}. In a {@code BytesMessage} or
 * {@code NioMessage}, {@code getObject()} throws. An unreadable map state fails the transfer and changes nothing.
 *
 * <p>JGroups' {@code Util.objectFromStream} and similar methods use neither that loader nor this filter. On a node they
 * admit only the pattern, {@code java.lang}, {@code java.util}, {@code java.time} and {@code java.math}. In a plain
 * program they have no filter but the pattern. To read your own classes in {@code setState} or {@code
 * Streamable.readFrom}, use an {@code ObjectInputStream} with your own filter.
 */
@NullMarked
package io.trunkline.mux;

import org.jspecify.annotations.NullMarked;
