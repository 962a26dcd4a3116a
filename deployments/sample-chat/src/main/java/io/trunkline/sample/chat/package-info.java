/** A chat room that remembers its last lines. */
@NullMarked
package io.trunkline.sample.chat;

import org.jspecify.annotations.NullMarked;
