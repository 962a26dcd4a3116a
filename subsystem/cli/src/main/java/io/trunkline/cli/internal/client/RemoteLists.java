package io.trunkline.cli.internal.client;

import io.trunkline.base.spi.text.Json;
import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.AccessMXBean.EntryInfo;
import io.trunkline.broker.AccessMXBean.ListInfo;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.acl.AccessText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Some of a running node's access lists, as they were when they were read. */
public record RemoteLists(List<ListInfo> lists) {
    public static RemoteLists of(NodeClient node) throws CommandException {
        List<ListInfo> lists = new ArrayList<>();
        Object all = Objects.requireNonNull(node.get(AccessMXBean.NAME, "Lists"));
        for (Map<String, Object> list : OpenData.rows(OpenData.plain(all))) {
            List<EntryInfo> entries = OpenData.rows(list.get("entries")).stream()
                    .map(entry -> new EntryInfo(text(entry, "user"), text(entry, "host"), text(entry, "rights")))
                    .toList();
            lists.add(new ListInfo(text(list, "name"), entries));
        }
        return new RemoteLists(lists);
    }

    private static String text(Map<String, Object> row, String key) {
        return String.valueOf(row.get(key));
    }

    private static boolean covers(String list, String name) {
        return list.equals(AccessText.ROOT) || list.equals(name) || name.startsWith(list + "/");
    }

    private RemoteLists where(Predicate<ListInfo> wanted) {
        return new RemoteLists(lists.stream().filter(wanted).toList());
    }

    public RemoteLists covering(String name) {
        return where(list -> covers(list.name(), name));
    }

    /** Those that cover the name, and those below it. */
    public RemoteLists around(String name) {
        return where(list -> covers(list.name(), name) || covers(name, list.name()));
    }

    /** With only the entries that give the user any of these rights, from any host. */
    public RemoteLists giving(String user, String rights) {
        Predicate<EntryInfo> gives = entry ->
                (entry.user().equals(user) || (entry.user().equals(AccessText.ANY) && !user.equals(Caller.ANONYMOUS)))
                        && !Collections.disjoint(AccessText.rights(entry.rights()), AccessText.rights(rights));
        return new RemoteLists(lists.stream()
                .map(list -> new ListInfo(
                        list.name(), list.entries().stream().filter(gives).toList()))
                .filter(list -> !list.entries().isEmpty())
                .toList());
    }

    public boolean isEmpty() {
        return lists.isEmpty();
    }

    /** Whether the list of this name has no entries. */
    public boolean isEmpty(String name) {
        return lists.stream()
                .anyMatch(list -> list.name().equals(name) && list.entries().isEmpty());
    }

    public String text() {
        List<List<String>> lines = new ArrayList<>(List.of(List.of("NAME", "USER", "HOST", "RIGHTS")));
        for (ListInfo list : lists) {
            String name = Printed.line(list.name());
            list.entries().forEach(entry -> lines.add(List.of(name, entry.user(), entry.host(), entry.rights())));
            if (list.entries().isEmpty()) {
                lines.add(List.of(name, "(no entries)", "", ""));
            }
        }
        return Printed.align(lines);
    }

    public String json() {
        return Json.write(lists.stream().map(RemoteLists::json).toList());
    }

    private static Map<String, Object> json(ListInfo list) {
        Map<String, Object> object = new LinkedHashMap<>(Map.of("name", list.name()));
        object.put("entries", list.entries().stream().map(RemoteLists::json).toList());
        return object;
    }

    private static Map<String, Object> json(EntryInfo entry) {
        Map<String, Object> object = new LinkedHashMap<>(Map.of("user", entry.user()));
        object.put("host", entry.host());
        object.put("rights", List.of(entry.rights().split(",", -1)));
        return object;
    }
}
