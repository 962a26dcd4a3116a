/** Runs stores, users and access lists on any journal, as the leader of the clustered stores does. */
@NullMarked
package io.trunkline.broker.spi.catalog;

import org.jspecify.annotations.NullMarked;
