/**
 * Stack files. Loading one parses it into drafts, translates those from older JGroups releases, completes and checks
 * them, and yields immutable definitions that make channels.
 */
@NullMarked
package io.trunkline.mux.internal.config;

import org.jspecify.annotations.NullMarked;
