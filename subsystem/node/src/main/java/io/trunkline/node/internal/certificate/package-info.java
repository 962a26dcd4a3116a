/** The MBean of the node's certificate. */
@NullMarked
package io.trunkline.node.internal.certificate;

import org.jspecify.annotations.NullMarked;
