/** Works out, from a descriptor entry and its class, how an MBean is built and what it is given. */
@NullMarked
package io.trunkline.kernel.internal.wiring;

import org.jspecify.annotations.NullMarked;
