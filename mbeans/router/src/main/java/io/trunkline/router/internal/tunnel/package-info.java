/**
 * Carries a whole link to another node's store or broker. The near end has the client, and the far end acts for it.
 * The rest of the router uses this package only as a {@code LinkCarrier}.
 */
@NullMarked
package io.trunkline.router.internal.tunnel;

import org.jspecify.annotations.NullMarked;
