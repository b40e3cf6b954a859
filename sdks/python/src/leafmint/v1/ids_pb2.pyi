from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
MODE_SEGMENT: Mode
MODE_SNOWFLAKE: Mode
MODE_UNSPECIFIED: Mode

class BoundsRequest(_message.Message):
    __slots__ = ["from_ms", "to_ms"]
    FROM_MS_FIELD_NUMBER: _ClassVar[int]
    TO_MS_FIELD_NUMBER: _ClassVar[int]
    from_ms: int
    to_ms: int
    def __init__(self, from_ms: _Optional[int] = ..., to_ms: _Optional[int] = ...) -> None: ...

class BoundsResponse(_message.Message):
    __slots__ = ["first", "last"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    first: int
    last: int
    def __init__(self, first: _Optional[int] = ..., last: _Optional[int] = ...) -> None: ...

class DecodeRequest(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class DecodeResponse(_message.Message):
    __slots__ = ["datacenter", "sequence", "time", "time_ms", "worker"]
    DATACENTER_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    datacenter: int
    sequence: int
    time: str
    time_ms: int
    worker: int
    def __init__(self, time_ms: _Optional[int] = ..., time: _Optional[str] = ..., worker: _Optional[int] = ..., sequence: _Optional[int] = ..., datacenter: _Optional[int] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ["appkey", "mode"]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    appkey: str
    mode: Mode
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., appkey: _Optional[str] = ...) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ["formatted", "origin", "strict"]
    FORMATTED_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    formatted: bool
    origin: Origin
    strict: bool
    def __init__(self, origin: _Optional[_Union[Origin, _Mapping]] = ..., strict: bool = ..., formatted: bool = ...) -> None: ...

class LeaseRequest(_message.Message):
    __slots__ = ["accept_packed", "alphabet", "appkey", "count", "immediate", "mode", "with_text"]
    ACCEPT_PACKED_FIELD_NUMBER: _ClassVar[int]
    ALPHABET_FIELD_NUMBER: _ClassVar[int]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    IMMEDIATE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    WITH_TEXT_FIELD_NUMBER: _ClassVar[int]
    accept_packed: bool
    alphabet: str
    appkey: str
    count: int
    immediate: bool
    mode: Mode
    with_text: bool
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., appkey: _Optional[str] = ..., count: _Optional[int] = ..., immediate: bool = ..., accept_packed: bool = ..., with_text: bool = ..., alphabet: _Optional[str] = ...) -> None: ...

class LeaseResponse(_message.Message):
    __slots__ = ["keep_ms", "origin", "packed_ids", "ranges", "text_lines"]
    KEEP_MS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    PACKED_IDS_FIELD_NUMBER: _ClassVar[int]
    RANGES_FIELD_NUMBER: _ClassVar[int]
    TEXT_LINES_FIELD_NUMBER: _ClassVar[int]
    keep_ms: int
    origin: Origin
    packed_ids: bytes
    ranges: _containers.RepeatedCompositeFieldContainer[Range]
    text_lines: str
    def __init__(self, ranges: _Optional[_Iterable[_Union[Range, _Mapping]]] = ..., origin: _Optional[_Union[Origin, _Mapping]] = ..., keep_ms: _Optional[int] = ..., packed_ids: _Optional[bytes] = ..., text_lines: _Optional[str] = ...) -> None: ...

class NextIdRequest(_message.Message):
    __slots__ = ["appkey", "mode"]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    appkey: str
    mode: Mode
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., appkey: _Optional[str] = ...) -> None: ...

class NextIdResponse(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class NextIdsRequest(_message.Message):
    __slots__ = ["appkey", "count", "mode"]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    appkey: str
    count: int
    mode: Mode
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., appkey: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...

class NextIdsResponse(_message.Message):
    __slots__ = ["ids"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ...) -> None: ...

class NextTextsRequest(_message.Message):
    __slots__ = ["alphabet", "appkey", "count", "mode"]
    ALPHABET_FIELD_NUMBER: _ClassVar[int]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    alphabet: str
    appkey: str
    count: int
    mode: Mode
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., appkey: _Optional[str] = ..., count: _Optional[int] = ..., alphabet: _Optional[str] = ...) -> None: ...

class NextTextsResponse(_message.Message):
    __slots__ = ["texts"]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class NextUuidsRequest(_message.Message):
    __slots__ = ["count", "domain", "local_id", "name", "namespace", "real_mac", "version"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    LOCAL_ID_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REAL_MAC_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    count: int
    domain: str
    local_id: int
    name: str
    namespace: str
    real_mac: bool
    version: int
    def __init__(self, version: _Optional[int] = ..., count: _Optional[int] = ..., namespace: _Optional[str] = ..., name: _Optional[str] = ..., real_mac: bool = ..., domain: _Optional[str] = ..., local_id: _Optional[int] = ...) -> None: ...

class NextUuidsResponse(_message.Message):
    __slots__ = ["uuids"]
    UUIDS_FIELD_NUMBER: _ClassVar[int]
    uuids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, uuids: _Optional[_Iterable[str]] = ...) -> None: ...

class Origin(_message.Message):
    __slots__ = ["datacenter", "fleet_id", "key_definition", "layout", "region", "store_id"]
    DATACENTER_FIELD_NUMBER: _ClassVar[int]
    FLEET_ID_FIELD_NUMBER: _ClassVar[int]
    KEY_DEFINITION_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    datacenter: int
    fleet_id: str
    key_definition: str
    layout: str
    region: int
    store_id: str
    def __init__(self, store_id: _Optional[str] = ..., layout: _Optional[str] = ..., datacenter: _Optional[int] = ..., fleet_id: _Optional[str] = ..., key_definition: _Optional[str] = ..., region: _Optional[int] = ...) -> None: ...

class ParseTextRequest(_message.Message):
    __slots__ = ["appkey", "text"]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    appkey: str
    text: str
    def __init__(self, appkey: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class ParseTextResponse(_message.Message):
    __slots__ = ["date", "id", "region", "sequence", "text"]
    DATE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    date: str
    id: int
    region: int
    sequence: int
    text: str
    def __init__(self, id: _Optional[int] = ..., text: _Optional[str] = ..., date: _Optional[str] = ..., sequence: _Optional[int] = ..., region: _Optional[int] = ...) -> None: ...

class Range(_message.Message):
    __slots__ = ["count", "start"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    count: int
    start: int
    def __init__(self, start: _Optional[int] = ..., count: _Optional[int] = ...) -> None: ...

class StreamIdsRequest(_message.Message):
    __slots__ = ["appkey", "count", "mode"]
    APPKEY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    appkey: str
    count: int
    mode: Mode
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., appkey: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...

class StreamIdsResponse(_message.Message):
    __slots__ = ["ids"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ...) -> None: ...

class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
