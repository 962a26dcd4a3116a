/** The stop-the-world flush, in which every member first drains its services and then blocks them. */
@NullMarked
package io.trunkline.mux.internal.protocol.quiesce;

import org.jspecify.annotations.NullMarked;
