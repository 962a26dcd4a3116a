/** The core thread and the tables that it owns. */
@NullMarked
package io.trunkline.router.internal;

import org.jspecify.annotations.NullMarked;
