/** The options of a node, their checks, and the system properties that stack files and descriptors read. */
@NullMarked
package io.trunkline.node.spi.settings;

import org.jspecify.annotations.NullMarked;
