/** Who a client is and what it may do: the listener's policy, the check of a password, and rights. */
@NullMarked
package io.trunkline.amqp.internal.login;

import org.jspecify.annotations.NullMarked;
