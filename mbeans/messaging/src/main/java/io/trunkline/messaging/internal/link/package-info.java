/** Links: how publishers and subscribers meet a destination. Every method may be called from any thread, only hands its work to its owner's lane, and takes over the lists it is given. Calls from one thread take effect in order. */
@NullMarked
package io.trunkline.messaging.internal.link;

import org.jspecify.annotations.NullMarked;
