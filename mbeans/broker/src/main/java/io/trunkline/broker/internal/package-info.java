/** The broker's stores as a whole. Not for applications. */
@NullMarked
package io.trunkline.broker.internal;

import org.jspecify.annotations.NullMarked;
