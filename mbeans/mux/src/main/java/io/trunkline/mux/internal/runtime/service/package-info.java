/**
 * What the parts of one service share: the application's callbacks, its counters and addresses, and its link to the
 * protocol.
 */
@NullMarked
package io.trunkline.mux.internal.runtime.service;

import org.jspecify.annotations.NullMarked;
