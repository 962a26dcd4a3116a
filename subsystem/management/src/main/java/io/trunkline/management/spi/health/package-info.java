/** Whether a node is alive, and whether it should be given clients. */
@NullMarked
package io.trunkline.management.spi.health;

import org.jspecify.annotations.NullMarked;
