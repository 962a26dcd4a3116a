/** The node's log: its levels as an MBean, its file, and the limit on repeated warnings. */
@NullMarked
package io.trunkline.management.spi.log;

import org.jspecify.annotations.NullMarked;
