/** The transport's connections and wire format. Not API. */
@NullMarked
package io.trunkline.transport.internal;

import org.jspecify.annotations.NullMarked;
