/** Carries out the operations that manage stores on the stores of one catalog. */
@NullMarked
package io.trunkline.broker.internal.admin;

import org.jspecify.annotations.NullMarked;
