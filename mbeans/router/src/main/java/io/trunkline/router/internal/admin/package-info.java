/** The entities that an operator configures, the file that keeps them, and the AMQP address {@code $management}. */
@NullMarked
package io.trunkline.router.internal.admin;

import org.jspecify.annotations.NullMarked;
