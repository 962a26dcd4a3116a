/** What router, broker and listeners share. Not for applications. */
@NullMarked
package io.trunkline.messaging.internal;

import org.jspecify.annotations.NullMarked;
