/**
 * What a node's services share: its settings, its lanes (serial executors), its memory budget and its access guard.
 */
@NullMarked
package io.trunkline.messaging.spi.runtime;

import org.jspecify.annotations.NullMarked;
