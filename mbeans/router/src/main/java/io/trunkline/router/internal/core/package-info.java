/**
 * The core thread, and the class that builds the parts which it owns. Every new link is resolved here. Only the thread
 * reads a clock, and nothing opens a socket, so a simulation can drive the core.
 */
@NullMarked
package io.trunkline.router.internal.core;

import org.jspecify.annotations.NullMarked;
