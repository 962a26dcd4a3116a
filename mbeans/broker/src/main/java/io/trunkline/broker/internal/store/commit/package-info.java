/** Gathers the changes of a turn into one journal batch, and tells those who wait when it is committed. */
@NullMarked
package io.trunkline.broker.internal.store.commit;

import org.jspecify.annotations.NullMarked;
