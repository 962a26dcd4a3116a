/** Annotations for a management interface. A node reads them from every MBean that a descriptor deploys. */
@NullMarked
package io.trunkline.mux.jmx;

import org.jspecify.annotations.NullMarked;
