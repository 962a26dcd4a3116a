/** What a provider of clustered stores implements, and the parts of the broker that it is given. */
@NullMarked
package io.trunkline.broker.spi.cluster;

import org.jspecify.annotations.NullMarked;
