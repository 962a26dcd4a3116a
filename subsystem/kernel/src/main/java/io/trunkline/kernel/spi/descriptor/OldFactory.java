package io.trunkline.kernel.spi.descriptor;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognises the factory under the class names, and with the attributes, that it had in JGroups and JBoss AS. */
final class OldFactory {
    private static final Pattern CLASS_NAME = Pattern.compile("org\\.(jgroups|jboss)\\.[\\w.]*JChannelFactory");
    private static final Set<String> ATTRIBUTES_GONE = Set.of(
            "addmissingsingletonname",
            "assignlogicaladdresses",
            "classloaderleakprevention",
            "managenewthreadclassloader",
            "managereleasedthreadclassloader",
            "namingserviceport",
            "nodeaddress");

    private OldFactory() {}

    static boolean isNamedBy(String code) {
        return CLASS_NAME.matcher(code).matches();
    }

    static boolean hasLost(String attribute) {
        return ATTRIBUTES_GONE.contains(attribute.toLowerCase(Locale.ROOT));
    }
}
