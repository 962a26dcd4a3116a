/** What the router, the broker and the listeners of one node share: its settings, threads, memory and access guard. */
@NullMarked
package io.trunkline.messaging.internal.runtime;

import org.jspecify.annotations.NullMarked;
