/** Starts a stand-alone node, and stops it. */
@NullMarked
package io.trunkline.node.spi.boot;

import org.jspecify.annotations.NullMarked;
