/**
 * An application that uses coordination from inside a node, and records what it asks and is told. {@link
 * io.trunkline.it.recorded.Recorder} has the format, and {@code io.trunkline.it.histories} reads and checks it.
 */
package io.trunkline.it.recorded;
