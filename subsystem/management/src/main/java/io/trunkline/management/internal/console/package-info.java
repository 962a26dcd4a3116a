/** Serves the console's static files. */
@NullMarked
package io.trunkline.management.internal.console;

import org.jspecify.annotations.NullMarked;
