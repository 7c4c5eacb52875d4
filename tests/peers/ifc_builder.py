"""Writes small buildings as IFC through IfcOpenShell. Everything is given in metres, whatever the file's unit."""

import math
import uuid

import ifcopenshell
import ifcopenshell.api as api
import ifcopenshell.guid
import numpy as np
import shapely
from shapely import box

UNITS = {"m": (1.0, None), "mm": (0.001, "MILLI"), "ft": (0.3048, "foot")}


class Building:
    """An element's GUID follows from its key, so it is the same in each revision."""

    def __init__(self, schema="IFC4", unit="m", turn_deg=0.0, origin=(0.0, 0.0, 0.0), without=(), named=True):
        self.file = api.run("project.create_file", version=schema)
        self.without, self.named, self.counts = without, named, {}
        (self.unit_m, word), self.turn, self.origin = UNITS[unit], math.radians(turn_deg), np.array(origin)
        project = self.entity("IfcProject", "project")
        if unit == "ft":
            length = api.run("unit.add_conversion_based_unit", self.file, name=word)
        else:
            length = api.run("unit.add_si_unit", self.file, unit_type="LENGTHUNIT", prefix=word)
        api.run("unit.assign_unit", self.file, units=[length])
        model = api.run("context.add_context", self.file, context_type="Model")
        keys = {"context_type": "Model", "context_identifier": "Body", "target_view": "MODEL_VIEW", "parent": model}
        self.body = api.run("context.add_context", self.file, **keys)
        along = self.file.createIfcDirection((math.cos(self.turn), math.sin(self.turn), 0.0))
        axes = self.file.createIfcAxis2Placement3D(
            self.point(origin), self.file.createIfcDirection((0.0, 0.0, 1.0)), along
        )
        self.building = self.entity("IfcBuilding", "building")
        self.building.ObjectPlacement = self.file.createIfcLocalPlacement(None, axes)
        self.relate("IfcRelAggregates", RelatingObject=project, RelatedObjects=[self.building])

    def world(self, x, y):
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return self.origin[0] + cos * x - sin * y, self.origin[1] + sin * x + cos * y

    def entity(self, kind, key=None, **attributes):
        self.counts[kind] = self.counts.get(kind, 0) + (key is None)
        seed = uuid.uuid5(uuid.NAMESPACE_OID, f"{kind} {key or self.counts[kind]}")
        name = key if self.named else None
        return self.file.create_entity(kind, GlobalId=ifcopenshell.guid.compress(seed.hex), Name=name, **attributes)

    def relate(self, kind, **sides):
        self.entity(kind, **sides)

    def point(self, coordinates):
        return self.file.createIfcCartesianPoint([round(float(value) / self.unit_m, 6) for value in coordinates])

    def placement(self, z):
        axes = self.file.createIfcAxis2Placement3D(self.point((0, 0, z)))
        return self.file.createIfcLocalPlacement(self.building.ObjectPlacement, axes)

    def prism(self, outline, z0, z1):
        rings = []
        for ring in [outline.exterior, *outline.interiors]:
            points = [self.point(corner) for corner in ring.coords[:-1]]
            rings.append(self.file.createIfcPolyline([*points, points[0]]))
        if outline.interiors:
            profile = self.file.createIfcArbitraryProfileDefWithVoids("AREA", None, rings[0], rings[1:])
        else:
            profile = self.file.createIfcArbitraryClosedProfileDef("AREA", None, rings[0])
        axes, up = (
            self.file.createIfcAxis2Placement3D(self.point((0, 0, z0))),
            self.file.createIfcDirection((0.0, 0.0, 1.0)),
        )
        return self.file.createIfcExtrudedAreaSolid(profile, axes, up, round((z1 - z0) / self.unit_m, 6))

    def sheared(self, corners, thickness):
        """A slab under four corners in space."""
        points = [self.point(corner) for corner in corners] + [self.point((x, y, z - thickness)) for x, y, z in corners]
        loops = [(0, 1, 2, 3), (7, 6, 5, 4), (0, 4, 5, 1), (1, 5, 6, 2), (2, 6, 7, 3), (3, 7, 4, 0)]
        bounds = [
            self.file.createIfcFaceOuterBound(self.file.createIfcPolyLoop([points[i] for i in loop]), True)
            for loop in loops
        ]
        return self.file.createIfcFacetedBrep(
            self.file.createIfcClosedShell([self.file.createIfcFace([one]) for one in bounds])
        )

    def add(self, kind, items, key=None, **attributes):
        if kind in self.without:
            return None
        form = "Brep" if items[0].is_a("IfcFacetedBrep") else "SweptSolid"
        shape = self.file.createIfcShapeRepresentation(self.body, "Body", form, items)
        shape = self.file.createIfcProductDefinitionShape(None, None, [shape])
        return self.entity(kind, key, ObjectPlacement=self.placement(0), Representation=shape, **attributes)

    def storey(self, name, z):
        storey = self.entity("IfcBuildingStorey", name, ObjectPlacement=self.placement(z))
        self.relate("IfcRelAggregates", RelatingObject=self.building, RelatedObjects=[storey])

    def slab(self, outline, z, thickness=0.2):
        self.add("IfcSlab", [self.prism(outline, z - thickness, z)])

    def space(self, name, outline, z):
        self.add("IfcSpace", [self.prism(outline, z, z + 2.6)], name)

    def railing(self, corners, z):
        self.add(
            "IfcRailing",
            [self.prism(shapely.LineString(corners).buffer(0.02, cap_style="flat", join_style="mitre"), z, z + 1.0)],
        )

    def wall(self, start, end, z, doors=(), height=2.8, thickness=0.2):
        """Each door is its key, or None for a bare hole, the distance of its middle from `start`, and its width."""
        line = shapely.LineString([start, end])
        wall = self.add("IfcWall", [self.prism(line.buffer(thickness / 2, cap_style="square"), z, z + height)])
        for key, middle, width, *raised in doors:
            span = shapely.LineString([line.interpolate(middle + side * width / 2) for side in (-1, 1)])
            sill = z + sum(raised)
            hole = self.add("IfcOpeningElement", [self.prism(span.buffer(0.6, cap_style="flat"), sill, sill + 2.1)])
            self.relate("IfcRelVoidsElement", RelatingBuildingElement=wall, RelatedOpeningElement=hole)
            if key:
                door = self.add("IfcDoor", [self.prism(span.buffer(0.025, cap_style="flat"), sill, sill + 2.1)], key)
                self.relate("IfcRelFillsElement", RelatingOpeningElement=hole, RelatedBuildingElement=door)

    def walls(self, x0, y0, x1, y1, z, south=(), east=(), north=(), west=(), **more):
        """Doors are measured from the west or the south end of their side."""
        sides = [
            ((x0, y0), (x1, y0), south),
            ((x1, y0), (x1, y1), east),
            ((x0, y1), (x1, y1), north),
            ((x0, y0), (x0, y1), west),
        ]
        for start, end, doors in sides:
            self.wall(start, end, z, doors, **more)

    def stairs(self, treads, z, riser, key=None, kind="IfcStair"):
        """Each tread or landing is an outline, and lies one riser above the one before."""
        tops = [z + riser * (index + 1) for index in range(len(treads))]
        self.add(kind, [self.prism(tread, top - riser, top) for tread, top in zip(treads, tops, strict=True)], key)

    def save(self, path):
        self.file.header.file_name.time_stamp = "2000-01-01T00:00:00"
        self.file.write(str(path))


def flight(x, y0, y1, count, going=0.28):
    """Treads that rise eastwards from x, or westwards if `going` is negative."""
    return [box(x + going * step, y0, x + going * (step + 1), y1) for step in range(count)]


def spiral(x, y, radii, first_deg, step_deg, count):
    def at(radius, step):
        angle = math.radians(first_deg + step_deg * step)
        return x + radius * math.cos(angle), y + radius * math.sin(angle)

    inner, outer = radii
    return [shapely.Polygon([at(inner, i), at(outer, i), at(outer, i + 1), at(inner, i + 1)]) for i in range(count)]


def office(entrance_m=1.6, has_store=False, **options):
    """Two storeys of 20 by 10 m round a corridor, with dog-leg stairs at its east end and a balcony."""
    b = Building(**options)
    well = box(16.6, 0.1, 19.9, 2.6)
    for name, z in [("Ground floor", 0.0), ("First floor", 3.06)]:
        b.storey(name, z)
        b.slab(box(-0.1, -0.1, 20.1, 10.1) - well if z else box(-0.1, -0.1, 20.1, 10.1), z)
        level = "1" if z else "0"
        outer = (
            {"north": [("Balcony door", 5, 1.0)]}
            if z
            else {"west": [("Entrance", 5, entrance_m)], "east": [("Side door", 5, 1.0)]}
        )
        b.walls(0, 0, 20, 10, z, height=2.86, **outer)
        b.wall((0, 6), (20, 6), z, [(f"Door {level}a", 5, 1.0), (f"Door {level}b", 15, 1.0)])
        b.wall((0, 4), (14, 4), z, [(f"Door {level}c", 7, 1.0)])
        b.wall((10, 6), (10, 10), z)
        b.wall((14, 0), (14, 4), z)
        b.space(f"{level}.1 Office", box(0.1, 6.1, 9.9, 9.9), z)
        b.space(f"{level}.2 " + ("Store room" if has_store and z else "Office"), box(10.1, 6.1, 19.9, 9.9), z)
        b.space(f"{level}.3 " + ("Meeting room" if z else "Studio"), box(0.1, 0.1, 13.9, 3.9), z)
        b.space(f"{level}.4 Corridor", box(0.1, 4.1, 19.9, 5.9) | box(14.1, 0.1, 19.9, 4.1), z)
    treads = [*flight(16.32, 0.1, 1.3, 8), box(18.56, 0.1, 19.9, 2.6), *flight(18.56, 1.4, 2.6, 7, -0.28)]
    b.stairs(treads, 0.0, 0.18, "Stairs")
    b.railing([(16.6, 2.62), (19.9, 2.62)], 3.06)
    b.railing([(16.58, 0.1), (16.58, 1.38)], 3.06)
    b.slab(box(3, 10.1, 7, 11.6), 3.04)
    b.railing([(3, 10.1), (3, 11.6), (7, 11.6), (7, 10.1)], 3.04)
    b.slab(box(-0.1, -0.1, 20.1, 10.1), 6.12)
    b.add("IfcFurnishingElement", [b.prism(box(4, 1.2, 10, 2.4), 3.06, 3.8)], "Table")
    return b
