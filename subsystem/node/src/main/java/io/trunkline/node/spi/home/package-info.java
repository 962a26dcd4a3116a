/** The files of a node: the installation, the home directory, its libraries, its lock and its backup. */
@NullMarked
package io.trunkline.node.spi.home;

import org.jspecify.annotations.NullMarked;
