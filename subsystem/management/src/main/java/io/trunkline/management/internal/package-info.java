/** How a node is reached: JMX over RMI, and JMX, health and pages over HTTP. */
@NullMarked
package io.trunkline.management.internal;

import org.jspecify.annotations.NullMarked;
