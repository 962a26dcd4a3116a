/** The stores of one journal: how they are created, restored, found by name and deleted. */
@NullMarked
package io.trunkline.broker.internal.catalog;

import org.jspecify.annotations.NullMarked;
