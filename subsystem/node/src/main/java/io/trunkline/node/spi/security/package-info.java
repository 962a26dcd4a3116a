/** Decides whether a node may listen where it is told to, and puts its certificate or the cluster's secret in force. */
@NullMarked
package io.trunkline.node.spi.security;

import org.jspecify.annotations.NullMarked;
