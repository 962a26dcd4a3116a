/** What the HTTP handlers share: logins, the check of the calling site, replies, and the health page. */
@NullMarked
package io.trunkline.management.internal.http;

import org.jspecify.annotations.NullMarked;
