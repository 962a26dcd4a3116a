/** The node's log file and console log. */
@NullMarked
package io.trunkline.node.internal.log;

import org.jspecify.annotations.NullMarked;
