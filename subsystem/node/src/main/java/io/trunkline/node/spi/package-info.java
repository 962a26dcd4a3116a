/** What the command line and the WildFly extension use to run a node, and to work with its home. */
@NullMarked
package io.trunkline.node.spi;

import org.jspecify.annotations.NullMarked;
