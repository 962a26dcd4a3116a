/** The settings and figures of stores and subscriptions, as plain values. */
@NullMarked
package io.trunkline.broker.spi.model;

import org.jspecify.annotations.NullMarked;
