/**
 * Serves the console's static files. The console loads nothing from other sites, and is tested in Chromium.
 *
 * <p>Its pages update every second, less often if the node answers slowly, and not while paused or hidden. The node filters,
 * sorts and pages the stores, so the browser gets 50 at a time.
 */
@NullMarked
package io.trunkline.management.internal.console;

import org.jspecify.annotations.NullMarked;
