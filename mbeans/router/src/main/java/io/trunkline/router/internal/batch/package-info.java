/** How work reaches the core thread as actions, and what is put off until the end of a batch of them. */
@NullMarked
package io.trunkline.router.internal.batch;

import org.jspecify.annotations.NullMarked;
