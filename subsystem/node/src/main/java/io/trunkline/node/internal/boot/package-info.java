/** The checks that decide whether a boot has failed, and the node's own MBean. */
@NullMarked
package io.trunkline.node.internal.boot;

import org.jspecify.annotations.NullMarked;
