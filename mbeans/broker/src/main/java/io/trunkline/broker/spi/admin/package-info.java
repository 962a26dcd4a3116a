/** The operations that manage stores, and settings, names and values as operators write and see them. */
@NullMarked
package io.trunkline.broker.spi.admin;

import org.jspecify.annotations.NullMarked;
