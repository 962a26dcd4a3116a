/** Jolokia, which offers the guarded MBean server as JSON over HTTP. */
@NullMarked
package io.trunkline.management.internal.jolokia;

import org.jspecify.annotations.NullMarked;
