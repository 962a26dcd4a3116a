/** The commands for the router's addresses, connectors and link routes. */
@NullMarked
package io.trunkline.cli.internal.router;

import org.jspecify.annotations.NullMarked;
